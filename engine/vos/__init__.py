"""VOS chain combat: several strikes a round, each harder than the last."""
