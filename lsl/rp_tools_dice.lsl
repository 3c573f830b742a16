// Knucklebone dice for RP Tools. Put this script in a prim and wear it as a HUD.

string SYSTEM = "rptools";
string TITLE = "RP Tools dice";
integer TYPED_CHANNEL = 7;
vector COLOUR = <0.75, 0.16, 0.18>;

#include "include/hud.lsl"
