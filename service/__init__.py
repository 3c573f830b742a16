"""The HTTP service: everything around the engine that touches the network or the store."""

from service import aliases

aliases.install()
