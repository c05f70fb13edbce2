"""One module for each model API. Each offers `handles(path)` and `serve(exchange)`."""
