// Knucklebone dice for VOS. Put this script in a prim and wear it as a HUD.

string SYSTEM = "vos";
string TITLE = "VOS dice";
integer TYPED_CHANNEL = 9;
vector COLOUR = <0.12, 0.50, 0.70>;

#include "include/hud.lsl"
