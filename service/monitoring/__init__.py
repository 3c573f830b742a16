"""What the host can see of a running service: logs and Prometheus metrics."""
