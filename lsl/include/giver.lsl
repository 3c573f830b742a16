// Hands out every object in the contents.

integer ASKING_CHANNEL = 46;

string gServed; // who has lately had what. Giving and dialogs pause the script, and so the news

// `wish` is "hud", "mute", or anything else for the choice.
serve(key avatar, string wish)
{
    integer count = llGetInventoryNumber(INVENTORY_OBJECT);
    if (llGetAgentSize(avatar) == ZERO_VECTOR) return;
    if (wish == "mute" || wish + (string)count == "0")
    {
        toggleMute(avatar);
        return;
    }
    if (llGetTime() > 10.0)
    {
        llResetTime();
        gServed = "";
    }
    string mark = llGetSubString(avatar, 0, 7) + (string)(wish == "hud");
    if (llSubStringIndex(gServed, mark) >= 0) return;
    gServed += mark;
    if (!count) inform(avatar, "Staff have put no HUD in here.");
    else if (wish != "hud")
        llDialog(avatar, "Take a HUD, or mute or unmute the news?", ["HUD", "Mute"], ASKING_CHANNEL);
    else
    {
        list objects;
        for (; count; count -= 1) objects += llGetInventoryName(INVENTORY_OBJECT, count - 1);
        llGiveInventoryList(avatar, "HUDs from " + llGetRegionName(), objects);
    }
}
