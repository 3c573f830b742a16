// Knucklebone dice for RPCSS. Put this script in a prim and wear it as a HUD.

string SYSTEM = "rpcss";
string TITLE = "RPCSS dice";
integer TYPED_CHANNEL = 8;
vector COLOUR = <0.45, 0.25, 0.70>;

#include "include/hud.lsl"
