// Knucklebone dice for the rulebook {{ book.name }}. Put this script in a prim and wear it as a HUD.

string SYSTEM = "{{ book.name }}";
string TITLE = "{{ book.title }} dice";
integer TYPED_CHANNEL = {{ book.channel }};
vector COLOUR = <{{ book.colour }}>;

#include "include/hud.lsl"
