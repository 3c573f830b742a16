"""RP Tools: both sides roll, the higher total wins, and each hit costs a heart."""
