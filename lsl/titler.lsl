// Knucklebone titler. Put this script in a prim and wear it on the body: others cannot see a HUD.
// Your HUD tells it what to show. It holds no key and sends no request.

integer SPEECH_CHANNEL = 44;
integer COMMAND_CHANNEL = 45;
integer FEED_CHANNEL = -7399998;
integer MAX_LINE = 100; // bytes

#include "include/text.lsl"

key gOwner;
key gHud; // the one that it follows
string gName;
string gHealth;
string gState;

// The wearer's own choices are in linkset data, which outlasts a reset.
string chosen(string name)
{
    return llLinksetDataRead("titler " + name);
}

choose(string name, string value)
{
    llLinksetDataWrite("titler " + name, value);
}

// Base64 spends four characters on three bytes.
integer bytesIn(string text)
{
    return llStringLength(llStringToBase64(text + text + text)) / 4;
}

// How many of the text's first characters fit in so many bytes.
integer fitting(string text, integer bytes)
{
    integer count = llStringLength(text);
    integer over = bytesIn(text) - bytes;
    while (over > 0)
    {
        count -= (over + 3) / 4;
        over = bytesIn(llGetSubString(text, 0, count - 1)) - bytes;
    }
    return count;
}

string shownName()
{
    if (gName != "") return gName;
    return llGetDisplayName(gOwner);
}

show()
{
    // A HUD that has been taken off can no longer keep these true.
    if (llGetOwnerKey(gHud) != gOwner) gHealth = gState = "";
    list states = llParseString2List(gState + "|" + chosen("mood"), ["|"], []);
    if (gState == chosen("mood")) states = llList2List(states, 0, 0);
    string status = gHealth;
    if (states != []) status += " (" + llDumpList2String(states, ", ") + ")";
    list lines = [shownName(), llStringTrim(status, STRING_TRIM), chosen("line")];
    string text = llDumpList2String(llParseString2List(llDumpList2String(lines, "\n"), ["\n"], []), "\n");
    vector colour = <1.0, 1.0, 1.0>;
    if (gState == "in a fight") colour = <1.0, 0.6, 0.5>;
    else if (states != []) colour = <0.7, 0.7, 0.7>;
    if (chosen("hidden") != "") text = "";
    llSetText(llGetSubString(text, 0, fitting(text, 254) - 1), colour, 1.0);
}

speak(string text)
{
    string name = shownName();
    string lead;
    string start = llToLower(llGetSubString(text, 0, 3));
    if (start == "/me " || start == "/me'")
    {
        lead = "/me";
        text = llDeleteSubString(text, 0, 2);
    }
    // An object's name holds only ASCII, so any other name goes in the line itself.
    if (bytesIn(name) != llStringLength(name))
    {
        if (lead == "") lead = name + ": ";
        else lead += " " + name;
        name = "~";
    }
    if (chosen("mood") == "out of character" && llGetSubString(lead, 0, 2) != "/me") text = "(( " + text + " ))";
    string own = llGetObjectName();
    llSetObjectName(name);
    text = lead + text;
    while (text != "")
    {
        // OpenSimulator shows 1,000 bytes of a line, and typed chat can be longer.
        integer count = fitting(text, 1000);
        llSay(0, llGetSubString(text, 0, count - 1));
        text = llDeleteSubString(text, 0, count - 1);
    }
    llSetObjectName(own);
}

help()
{
    string say = "\n/" + (string)SPEECH_CHANNEL;
    string set = "\n/" + (string)COMMAND_CHANNEL;
    llOwnerSay("The titler shows your character, as your HUD knows it."
        + say + " Hello: speak as your character" + say + " /me waves: emote"
        + set + " line TEXT: a line of your own, or with no text, none"
        + set + " afk, ooc or ic: away, out of character, or back in character"
        + set + " hide or show: the text over your head");
}

command(string text)
{
    string verb = llToLower(before(text + " ", " "));
    string rest = llStringTrim(after(text + " ", " "), STRING_TRIM);
    if (verb == "line")
    {
        if (bytesIn(rest) <= MAX_LINE) choose("line", rest);
        else llOwnerSay("That line is too long. It holds " + (string)MAX_LINE + " plain letters, or fewer with accents.");
    }
    else if (rest != "") help();
    else if (verb == "afk") choose("mood", "afk");
    else if (verb == "ooc") choose("mood", "out of character");
    else if (verb == "ic") choose("mood", "");
    else if (verb == "hide") choose("hidden", "1");
    else if (verb == "show") choose("hidden", "");
    else help();
}

start()
{
    if (llGetOwner() != gOwner) llResetScript();
    if (llGetAttached() > 30 && llGetAttached() < 39)
        llOwnerSay("Only you can see a HUD. Attach the titler to your body, such as the skull.");
    // A poke makes a HUD ask the referee how things stand. Each system has its own channel.
    integer channel = 1;
    for (; channel < 100; channel += 1) llRegionSayTo(gOwner, -7400000 - channel, "poke");
    show();
}

default
{
    state_entry()
    {
        gOwner = llGetOwner();
        // Name a new plywood cube, and make it small and clear. A builder's work is left alone.
        if (llListFindList(["Object", "Primitive"], [llGetObjectName()]) >= 0) llSetObjectName("Titler");
        if (llGetNumberOfPrims() == 1 && llGetTexture(0) == TEXTURE_PLYWOOD)
            llSetLinkPrimitiveParamsFast(LINK_THIS, [PRIM_SIZE, <0.05, 0.05, 0.6>,
                PRIM_TEXTURE, ALL_SIDES, TEXTURE_TRANSPARENT, <1.0, 1.0, 0.0>, ZERO_VECTOR, 0.0]);
        if (chosen("owner") != (string)gOwner)
        {
            choose("line", "");
            choose("mood", "");
            choose("hidden", "");
            choose("owner", gOwner);
            help();
        }
        llListen(SPEECH_CHANNEL, "", gOwner, "");
        llListen(COMMAND_CHANNEL, "", gOwner, "");
        llListen(FEED_CHANNEL, "", NULL_KEY, "");
        llSetTimerEvent(20.0);
        start();
    }

    on_rez(integer parameter)
    {
        start();
    }

    changed(integer change)
    {
        if (change & CHANGED_OWNER) llResetScript();
    }

    listen(integer channel, string name, key speaker, string text)
    {
        if (llGetOwnerKey(speaker) != llGetOwner()) return;
        if (channel == FEED_CHANNEL)
        {
            // Whether this HUD takes over from another, then the name, the health and the state.
            list parts = llParseStringKeepNulls(text, ["\n"], []);
            if (llList2Integer(parts, 0) || speaker == gHud || llGetOwnerKey(gHud) != gOwner)
            {
                gHud = speaker;
                gName = llList2String(parts, 1);
                gHealth = llList2String(parts, 2);
                gState = llList2String(parts, 3);
            }
        }
        else if (channel == COMMAND_CHANNEL) command(llStringTrim(text, STRING_TRIM));
        else if (llStringTrim(text, STRING_TRIM) != "") speak(llStringTrim(text, STRING_TRIM));
        show();
    }

    timer()
    {
        show();
    }
}
