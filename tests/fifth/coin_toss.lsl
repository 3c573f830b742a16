// Knucklebone dice for Coin Toss. Put this script in a prim and wear it as a HUD.

string SYSTEM = "coin";
string TITLE = "Coin Toss dice";
integer TYPED_CHANNEL = 55;
vector COLOUR = <0.75, 0.16, 0.18>;

#include "include/hud.lsl"
