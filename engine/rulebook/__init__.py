"""Rulebooks: a community's own system, written as one TOML file and played by one interpreter.

`loader.load` checks a file and compiles it into a `model.Rulebook`. `ruleset.BookRuleset` plays it
on the shared fight machinery. Players act through `moves` and `editing`, and answer through
`engine.questions`. `queries` says what is legal now. docs/rulebook-reference.md has the language.
"""
