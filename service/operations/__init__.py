"""What staff can do, written once for the admin API, the console, the staff HUD and the CLI.

What only reads takes a `Transaction`, and what changes something takes an `Action`. What needs
many commits takes the `Referee`, the realm's name and the staff member's. Each returns plain JSON
values, and raises `Refusal` when it cannot be done.
"""
