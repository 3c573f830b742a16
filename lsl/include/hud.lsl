string PATH = "/v1/hud";

#include "settings.lsl"

#include "prim.lsl"

#include "client.lsl"

// The HUD holds no rules: it sends commands and does what the replies say.

integer MAX_WAITING = 4;
integer MAX_NEAR = 20;
integer SYNC_GAP = 3;

integer gLinkChannel;
integer gLinkListen;
integer gOwnerOnly;
string gSeen;
string gCommand; // the wearer's command in hand; "" during a hello or sync
list gWaiting; // in threes: command, extra fields, time
string gErrand; // the hello or sync to send when nothing else waits
integer gErrandDue;
list gLabels;
list gCommands;
string gAsking; // the command that the open text box completes
integer gAskedAt;
string gTold; // lines for the wearer, joined because separate ones arrive in any order

// Each entry packs a distance above an index, as a list of keys would fill the memory.
string nearby()
{
    float range = (float)llGetEnv("chat_range");
    if (range <= 0.0) range = 20.0;
    list agents = llGetAgentList(AGENT_LIST_REGION, []);
    vector here = llGetPos();
    list found;
    integer i;
    for (i = llGetListLength(agents) - 1; i >= 0; i -= 1)
    {
        key agent = llList2Key(agents, i);
        list details = llGetObjectDetails(agent, [OBJECT_POS]);
        float distance = llVecDist(here, llList2Vector(details, 0));
        if (details != [] && agent != gOwner && distance <= range)
            found += [(integer)(distance * 100.0) * 1024 + i];
    }
    found = llListSort(found, 1, TRUE);
    string keys;
    for (i = 0; i < llGetListLength(found) && i < MAX_NEAR; i += 1)
        keys += "," + llList2String(agents, llList2Integer(found, i) % 1024);
    return after(keys, ",");
}

string field(string name, string value)
{
    if (value == "") return "";
    return "&" + name + "=" + llEscapeURL(value);
}

string freshFields()
{
    string name = llGetDisplayName(gOwner);
    if (name == "???" || name == "Loading...") name = "";
    return field("system", SYSTEM) + field("name", name) + field("near", nearby())
        + field("seen", gSeen);
}

string quoted(string command)
{
    return "\"" + llGetSubString(command, 0, 59) + "\"";
}

delayed(string why)
{
    if (gCommand != "") llOwnerSay("Still trying " + quoted(gCommand) + " (" + why + ").");
}

dropWaiting()
{
    llOwnerSay(quoted(llList2String(gWaiting, 0)) + " was not sent. Try it again.");
    gWaiting = llDeleteSubList(gWaiting, 0, 2);
}

failed(string why)
{
    // After more than one try, or a silence, the service may have acted unheard.
    if (gCommand != "" && (llGetListLength(gRequests) > 1 || llGetUnixTime() - gBegan > REPLY_WAIT))
        why += " Click the dice to see whether " + quoted(gCommand) + " went through.";
    llOwnerSay(why);
    while (gWaiting != []) dropWaiting();
}

// While a sync is owed, more pokes add nothing, so a flood of them is not even heard.
listenOnLink(integer ownerOnly)
{
    if (gLinkListen && ownerOnly == gOwnerOnly) return;
    gOwnerOnly = ownerOnly;
    if (gLinkListen) llListenRemove(gLinkListen);
    key speaker = NULL_KEY;
    if (ownerOnly) speaker = gOwner;
    gLinkListen = llListen(gLinkChannel, "", speaker, "");
}

// Every event ends here.
work()
{
    // Nothing of the last owner's may go out under a new one's name.
    if (llGetOwner() != gOwner) llResetScript();
    integer now = llGetUnixTime();
    while (gWaiting != [] && now - llList2Integer(gWaiting, 2) > ACTION_LIFE) dropWaiting();
    if (gId == "")
    {
        if (gWaiting != [] && gErrand != "hello")
        {
            gCommand = llList2String(gWaiting, 0);
            begin(field("cmd", gCommand) + llList2String(gWaiting, 1));
            gWaiting = llDeleteSubList(gWaiting, 0, 2);
        }
        else if (gErrand == "hello" || (gErrand != "" && now >= gErrandDue))
        {
            gCommand = "";
            begin(field("cmd", gErrand));
            if (gErrand == "sync") gErrandDue = now + SYNC_GAP;
            gErrand = "";
        }
    }
    listenOnLink(gErrand != "");
    transmit();
    llSetTimerEvent(0.5 * (gId != "" || gErrand != "" || gWaiting != []));
}

submit(string command, string extra)
{
    command = llStringTrim(command, STRING_TRIM);
    if (command == "") command = "menu";
    integer count = llGetListLength(gWaiting) / 3;
    integer now = llGetUnixTime();
    string last;
    if (count) last = llList2String(gWaiting, -3);
    else if (gId != "") last = gCommand;
    if (count >= MAX_WAITING)
    {
        llOwnerSay("Too much is waiting, so " + quoted(command) + " was not sent.");
        return;
    }
    if (now < gQuietUntil || (gId != "" && now - gBegan > 2))
        llOwnerSay("The referee is slow to answer. " + quoted(command) + " is waiting its turn.");
    // A double click asks for one menu.
    if (command != "menu" || last != "menu" || extra != "") gWaiting += [command, extra, now];
}

wantSync()
{
    if (gErrand == "") gErrand = "sync";
}

flush()
{
    if (gTold != "") llOwnerSay(gTold);
    gTold = "";
}

tell(string text)
{
    if (!fitsOneMessage(gTold + "\n" + text)) flush();
    if (gTold != "") gTold += "\n";
    gTold += text;
}

closeDialog()
{
    gLabels = [];
    gCommands = [];
    gAsking = "";
}

obey(list lines)
{
    integer channel = gLinkChannel;
    string prompt;
    integer i;
    for (i = 0; i < llGetListLength(lines); i += 1)
    {
        string verb = before(llList2String(lines, i), " ");
        string rest = after(llList2String(lines, i), " ");
        if (verb == "say")
        {
            flush();
            llSay(0, rest);
        }
        else if (verb == "tell") tell(rest);
        else if (verb == "deny") tell(after(rest, " "));
        else if (verb == "hover") hover(rest);
        else if (verb == "poke") llRegionSayTo((key)rest, channel, "poke");
        else if (verb == "channel") channel = (integer)rest;
        else if (verb == "seen") gSeen = rest;
        else if (verb == "more") wantSync();
        else if (verb == "menu")
        {
            closeDialog();
            prompt = rest;
        }
        else if (verb == "ask")
        {
            closeDialog();
            gAsking = before(rest, "|");
            prompt = after(rest, "|");
        }
        else if (verb == "button" && llGetListLength(gLabels) < 12)
        {
            gLabels += [before(rest, "|")];
            gCommands += [after(rest, "|")];
        }
    }
    flush();
    if (prompt == "") return;
    gAskedAt = llGetUnixTime();
    // A second HUD of this system hears the answer too, and must not take it for its own.
    llRegionSayTo(gOwner, gLinkChannel, "asking");
    if (gAsking != "") llTextBox(gOwner, withLineBreaks(prompt), gLinkChannel);
    else llDialog(gOwner, withLineBreaks(prompt), gLabels, gLinkChannel);
}

answer(string text, string extra)
{
    integer button = llListFindList(gLabels, [text]);
    if (gAsking != "") submit(gAsking + " " + text, extra);
    else if (button >= 0) submit(llList2String(gCommands, button), extra);
    else
    {
        if (gLabels != []) llOwnerSay("That menu is out of date. Click the dice again.");
        return;
    }
    closeDialog();
}

start()
{
    if (llGetOwner() != gOwner) llResetScript();
    expectNoReply();
    gErrand = "hello";
    if (llGetAttached()) llRequestPermissions(gOwner, PERMISSION_TAKE_CONTROLS);
    else llOwnerSay("To play, take this object and attach it to your HUD.");
    work();
}

default
{
    state_entry()
    {
        gOwner = llGetOwner();
        gLinkChannel = -7400000 - TYPED_CHANNEL;
        llListen(TYPED_CHANNEL, "", gOwner, "");
        dress(0.08);
        hover(TITLE);
        start();
    }

    on_rez(integer parameter)
    {
        if (!llGetAttached()) start();
    }

    attach(key wearer)
    {
        if (wearer != NULL_KEY) start();
    }

    // Holding a control, and passing it on, keeps the HUD running on no-script land.
    run_time_permissions(integer granted)
    {
        if (granted & PERMISSION_TAKE_CONTROLS) llTakeControls(CONTROL_DOWN, TRUE, TRUE);
    }

    changed(integer change)
    {
        if (change & (CHANGED_REGION | CHANGED_TELEPORT)) expectNoReply();
        if (change & CHANGED_REGION) wantSync();
        work();
    }

    touch_start(integer count)
    {
        integer i;
        for (i = 0; i < count; i += 1)
        {
            // The root's description is the whole item's, so only other prims are buttons.
            integer link = llDetectedLinkNumber(i);
            string command = "";
            if (link > 1) command = llList2String(llGetLinkPrimitiveParams(link, [PRIM_DESC]), 0);
            if (command == "(No Description)") command = "";
            if (llDetectedKey(i) == gOwner) submit(command, "");
        }
        work();
    }

    listen(integer channel, string name, key speaker, string text)
    {
        if (speaker == gOwner)
        {
            string heard = "&heard=" + (string)llGetUnixTime();
            if (channel == TYPED_CHANNEL) submit(text, heard + "&typed=1");
            else answer(text, heard);
        }
        else if (text == "poke") wantSync();
        else if (text == "asking" && llGetOwnerKey(speaker) == gOwner)
        {
            // Two HUDs that were poked together show the same prompt, and both keep it.
            if (llGetUnixTime() - gAskedAt > SYNC_GAP) closeDialog();
        }
        work();
    }

    http_response(key request, integer status, list metadata, string body)
    {
        if (llGetOwner() == gOwner) receive(request, status, body);
        work();
    }

    timer()
    {
        work();
    }
}
