string PATH = "/v1/hud";
vector CUBE_SIZE = <0.08, 0.08, 0.08>;

#include "include/settings.lsl"

#include "include/text.lsl"

#include "include/client.lsl"
#if panel

#include "include/panel.lsl"
#endif

// The HUD holds no rules: it sends commands and does what the replies say.

// These two keep the script inside its 64 KB.
integer MAX_QUEUE_TEXT = 1200;
integer MAX_QUEUE = 15; // the command in hand, and four more
integer SYNC_GAP = 3;

list gQueue; // in threes: command, its other fields, time. The first is in hand
string gErrand; // the hello or sync to send when nothing else waits
integer gErrandDue;
string gSeen;
integer gLinkChannel;
integer gPokeListen;
integer gDialogChannel; // chosen by the referee, so that no other script can guess it
#if pairs
// Shows that this HUD is its wearer's. A copy in linkset data outlasts a reset. That is named
// after KEY, which locks it, so that a script with a newer key can store its own.
string gSecret;
#endif
list gLabels;
list gCommands;
string gAsking; // the command that the open text box completes

// The 20 nearest avatars in chat range. One list shrinks as the other grows, since the memory
// would not hold a full region twice.
string nearby()
{
    float range = (float)llGetEnv("chat_range");
    if (range <= 0.0) range = 20.0;
    list found; // in twos: distance, key
    list agents = llGetAgentList(AGENT_LIST_REGION, []);
    for (; agents != []; agents = llDeleteSubList(agents, 0, 0))
    {
        string agent = llList2String(agents, 0);
        list place = llGetObjectDetails(agent, [OBJECT_POS]);
        float distance = llVecDist(llGetPos(), llList2Vector(place, 0));
        if (place != [] && agent != gOwner && distance <= range) found += [distance, agent];
    }
    found = llList2List(llListSort(found, 2, TRUE), 1, 39);
    return llDumpList2String(llList2ListStrided(found, 0, -1, 2), ",");
}

string fields()
{
    // There is no room for a long command, a full region and an open menu's commands at once.
    if (llStringLength((string)gQueue) > 500) gLabels = gCommands = [];
    string others = "{{ '&panel=1' if panel }}&near=" + nearby() + "&system=" + SYSTEM + "&seen=" + gSeen
        + "&listen=" + (string)(!gDialogChannel) + "&name=" + llEscapeURL(llGetDisplayName(gOwner)) + llList2String(gQueue, 1);
    string command = llList2String(gQueue, 0);
    // Escaping makes a Cyrillic letter six characters, which a long command has no room for.
    if (llStringLength(command) > 100) return others + "&cmd64=" + llStringToBase64(command);
    return others + "&cmd=" + llEscapeURL(command);
}

// Tells the wearer about one of their own commands.
report(string lead, string command, string news)
{
    if (command != "hello" && command != "sync")
        llOwnerSay(lead + "\"" + llGetSubString(command, 0, 59) + "\"" + news);
}

giveUp(string why)
{
    llOwnerSay(why);
#if panel
    gState = ""; // the next click is to see how things stand, so it must open the menu
#endif
    if (gRequests != [])
    {
        // After a silence, or more than one try, the service may have acted unheard.
        if (llGetListLength(gRequests) > 1 || llGetUnixTime() >= gDue)
            report("Click the dice to see whether ", llList2String(gQueue, 0), " went through.");
        gQueue = llDeleteSubList(gQueue, 0, 2);
    }
    for (; gQueue != []; gQueue = llDeleteSubList(gQueue, 0, 2))
        report("", llList2String(gQueue, 0), " was not sent. Try it again.");
    gRequests = [];
}

submit(string command, string extra)
{
    integer now = llGetUnixTime();
    if (llGetListLength(gQueue) >= MAX_QUEUE
        || llStringLength((string)gQueue + command) > MAX_QUEUE_TEXT)
        report("Too much is waiting, so ", command, " was not sent.");
    else
    {
        // It gets its id now, so that a script rolled back by a crash cannot act twice.
        gQueue += [command, "&id=" + (string)llGenerateKey() + extra, now];
        if (now - llList2Integer(gQueue, 2) > 4 || gPace - now > 2)
            report("The referee is slow to answer. ", command, " is waiting its turn.");
    }
}

obey(list lines)
{
    gQueue = llDeleteSubList(gQueue, 0, 2);
    integer channel = gLinkChannel;
    string prompt;
    while (lines != [])
    {
        // A verb keeps the space after it, if there is one.
        string text = llList2String(lines, 0);
        string verb = llGetSubString(text, 0, llSubStringIndex(text, " "));
        lines = llDeleteSubList(lines, 0, 0);
        text = llDumpList2String(llParseStringKeepNulls(after(text, " "), ["|"], []), "\n");
        if (verb == "say ") llSay(0, text);
        else if (verb == "tell ") llOwnerSay(text);
        else if (verb == "deny ") llOwnerSay(after(text, " "));
        else if (verb == "hover ") llSetText(text, <1.0, 1.0, 1.0>, 1.0);
        else if (verb == "poke ") llRegionSayTo((key)text, channel, "poke");
        else if (verb == "channel ") channel = (integer)text;
        else if (verb == "seen ") gSeen = text;
        else if (verb == "listen ") llListen(gDialogChannel = (integer)text, "", gOwner, "");
#if pairs
        else if (verb == "relay ") llRegionSayTo(before(text, "\n"), channel, after(text, "\n"));
        else if (verb == "secret ") llLinksetDataWriteProtected(llSHA256String(KEY), gSecret = text, KEY);
#else
        // Over plain HTTP anyone on the way can write a reply, so nothing goes to an announcer.
        else if (verb == "relay ") llRegionSayTo(gOwner, channel, after(text, "\n"));
#endif
#if panel
        else if (verb == "state ") gState = text;
#endif
        else if (verb == "more" && gErrand == "") gErrand = "sync";
        else if (verb == "button ")
        {
            gLabels += [before(text, "\n")];
            gCommands += [after(text, "\n")];
        }
        else if (verb == "menu " || verb == "ask ")
        {
            gLabels = gCommands = [];
            gAsking = "";
            prompt = text;
            if (verb == "ask ") gAsking = before(text, "\n") + " ";
        }
    }
    if (gAsking != "" && prompt != "") llTextBox(gOwner, after(prompt, "\n"), gDialogChannel);
    else if (prompt != "") llDialog(gOwner, prompt, gLabels, gDialogChannel);
#if panel
    llResetTime();
#endif
}

// Every event leads here.
work()
{
    // Nothing of the last owner's may go out under a new one's name.
    if (llGetOwner() != gOwner)
    {
#if pairs
        // Only the secret's mark stays. It proves nothing, but shows which secret was handed out.
        llLinksetDataWriteProtected(llSHA256String(KEY), llGetSubString(gSecret, 16, 23), KEY);
#endif
        llResetScript();
    }
    if (gQueue == [] && gErrand != "" && llGetUnixTime() >= gErrandDue)
    {
        submit(gErrand, "");
        if (gErrand == "sync") gErrandDue = llGetUnixTime() + SYNC_GAP;
        gErrand = "";
    }
    // While a sync is owed, more pokes add nothing, so a flood of them is not even heard.
    llListenControl(gPokeListen, gErrand == "");
    if (gQueue != []) transmit(llList2Integer(gQueue, 2));
    llSetTimerEvent(0.5 * (gQueue != [] || gErrand != ""));
}

start()
{
    // A reply on its way was lost in the detach.
    gAwaiting = gDue = 0;
    gErrand = "hello";
    work();
    if (llGetAttached()) llRequestPermissions(gOwner, PERMISSION_TAKE_CONTROLS);
    else llOwnerSay("To play, take this object and attach it to your HUD.");
}

default
{
    state_entry()
    {
#include "include/start.lsl"
#if pairs
        gSecret = llLinksetDataReadProtected(llSHA256String(KEY), KEY);
#endif
        llListen(TYPED_CHANNEL, "", gOwner, "");
        gLinkChannel = -7400000 - TYPED_CHANNEL;
        gPokeListen = llListen(gLinkChannel, "", NULL_KEY, "poke");
        start();
    }

    attach(key wearer)
    {
        if (wearer != NULL_KEY) start();
    }

    // Holding a control, and passing it on, keeps the HUD running on no-script land.
    run_time_permissions(integer granted)
    {
        llTakeControls(CONTROL_DOWN, TRUE, TRUE);
    }

    changed(integer change)
    {
        // A reply on its way is lost in a teleport.
        if (change & (CHANGED_REGION | CHANGED_TELEPORT)) gAwaiting = gDue = 0;
        if (change & CHANGED_REGION && gErrand == "") gErrand = "sync";
#if panel
        showPicture();
#endif
        work();
    }

    touch_start(integer count)
    {
        if (llDetectedKey(0) != llGetOwner()) return;
        // The root's description is the whole item's, so only other prims are buttons.
        integer link = llDetectedLinkNumber(0);
        if (link > 1) submit((string)llGetLinkPrimitiveParams(link, [PRIM_DESC]), "");
#if panel
        else if (gIsPanel && llGetTime() > SETTLE_SECONDS)
            submit("click", "&state=" + gState + "&touch=" + llEscapeURL((string)llDetectedTouchUV(0)));
#endif
        // A double click asks for one menu.
        else if (llList2String(gQueue, -3) != "menu") submit("menu", "");
        work();
    }

    listen(integer channel, string name, key speaker, string text)
    {
        string heard = "&heard=" + (string)llGetUnixTime();
        if (channel == gLinkChannel)
        {
            if (gErrand == "") gErrand = "sync";
        }
        else if (channel == gDialogChannel)
        {
            integer button = llListFindList(gLabels, [text]);
            if (gAsking != "") submit(gAsking + text, heard);
            else if (button >= 0) submit(llList2String(gCommands, button), heard);
            else
            {
                llOwnerSay("That menu is out of date. Click the dice again.");
#if panel
                gState = "";
#endif
            }
            gLabels = gCommands = [];
            gAsking = "";
        }
        else if (llToLower(llStringTrim(text, STRING_TRIM)) == "memory")
            llOwnerSay("This script uses " + (string)llGetUsedMemory() + " bytes of memory. The "
                + "least that it has had free is " + (string)llGetFreeMemory() + ".");
        else submit(text, heard + "&typed=1");
        work();
    }

    http_response(key request, integer status, list metadata, string body)
    {
        if (llGetOwner() == gOwner) receive(request, status, body);
        // The next request waits for the timer, when this reply is out of memory.
        llSetTimerEvent(0.02);
    }

    timer()
    {
        work();
    }
}
