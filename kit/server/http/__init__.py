"""The server over HTTP: who may ask, the routes, signed download links and the listener."""
