"""`client.watch`: what is new for some memos, notebooks and wiki pages since the last look."""
