"""Running the service: the data folder, the choice of store, and gunicorn."""
