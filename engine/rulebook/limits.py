"""How big a rulebook may be, and how much it may do. docs/rulebook-reference.md states these."""

from engine.rules import DAY, HOUR

FORMAT = 1

FILE_BYTES = 64_000
LINE_LENGTH = 1000
NESTING = 10
# A dialog's button holds 24 bytes.
NAME_LENGTH = 24
BOOK_TITLE_LENGTH = 40
SAY_LENGTH = 200
# Lines said in one event. Any more are left out.
LINES = 10
ABOUT_LENGTH = 600

# Of each kind: stats, pools, actions and so on. Also the options of one choice.
ENTRIES = 60
POOLS = 12
# Steps in one list, outcome rows in one rule, and bands in one table.
ROWS = 100
QUESTION_OPTIONS = 9

FORMULA_LENGTH = 300
FORMULA_DEPTH = 25
# A formula's parts, counting those of every number that it reads.
FORMULA_PARTS = 1000
# A menu works out every `needs` and `cost`, so their parts are counted together.
NEEDS_PARTS = 10_000
# In play, this many parts of a formula count as one step.
PARTS_IN_A_STEP = 25
MAGNITUDE = 1_000_000

REROLLS = 20
# Steps and dice together, in everything that follows from one click.
EFFORT = 3000
ACTIONS_IN_A_TURN = 10
TARGETS = 40
STACKS = 20
TURNS = 1000
SECONDS = 3650 * DAY
WAIT_SECONDS = HOUR
