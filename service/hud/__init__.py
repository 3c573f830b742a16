"""The routes that scripts call: signing, the wire format, and the command language."""
