// Knucklebone dice for Long March. Put this script in a prim and wear it as a HUD.

string SYSTEM = "march";
string TITLE = "Long March dice";
integer TYPED_CHANNEL = 10;
vector COLOUR = <0.38, 0.48, 0.20>;

#include "include/hud.lsl"
