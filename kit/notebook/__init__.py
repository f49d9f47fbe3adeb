"""The Jupyter front end, and the only package that imports IPython."""
