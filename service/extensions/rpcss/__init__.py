"""What RPCSS adds for staff: its lines of succession."""
