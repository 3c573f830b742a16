"""RPCSS: roles decide the dice, wounds heal over real days, and a bad one costs a post."""
