// Knucklebone dice for RP Tools. Put this script in a prim and wear it as a HUD.

string SYSTEM = "rptools";
string TITLE = "RP Tools dice";
integer TYPED_CHANNEL = 7;
vector COLOUR = <0.75, 0.16, 0.18>;

string PATH = "/v1/hud";

// Filled in by the service. Anyone who can read KEY can forge requests, so hand this
// script out as no-modify, in a no-modify object.
string URL = "http://referee.example.org";
string REALM = "main";
string KEY = "111111111111111111111111111111111111111111111111";

// The most that avatars see of one chat message on every grid.
integer MESSAGE_BYTES = 1000;

// May count up to two bytes too many, which is the safe side.
integer fitsOneMessage(string text)
{
    return llStringLength(llStringToBase64(text)) / 4 * 3 <= MESSAGE_BYTES;
}

string withLineBreaks(string text)
{
    return llDumpList2String(llParseStringKeepNulls(text, ["|"], []), "\n");
}

// What follows the first separator, or "" if there is none.
string after(string text, string separator)
{
    integer at = llSubStringIndex(text, separator);
    if (at < 0) return "";
    return llDeleteSubString(text, 0, at);
}

string before(string text, string separator)
{
    integer at = llSubStringIndex(text, separator);
    if (at < 0) return text;
    return llDeleteSubString(text, at, -1);
}

hover(string text)
{
    llSetText(withLineBreaks(text), <1.0, 1.0, 1.0>, 1.0);
}

// Names and paints a new plywood cube. A builder's work is left alone.
dress(float size)
{
    if (llListFindList(["Object", "Primitive"], [llGetObjectName()]) >= 0) llSetObjectName(TITLE);
    if (llGetNumberOfPrims() > 1 || llGetTexture(0) != TEXTURE_PLYWOOD) return;
    llSetLinkPrimitiveParamsFast(LINK_THIS, [
        PRIM_SIZE, <size, size, size>,
        PRIM_TEXTURE, ALL_SIDES, TEXTURE_BLANK, <1.0, 1.0, 0.0>, ZERO_VECTOR, 0.0,
        PRIM_COLOR, ALL_SIDES, COLOUR, 1.0]);
}

// One action at a time: signed, paced, and retried under one id until it is answered.
// The including script supplies PATH, freshFields, obey, delayed and failed.

list RETRY_WAITS = [2, 4, 8, 15, 15];
integer REPLY_WAIT = 10;
// Well inside the 10 minutes for which the service remembers an id.
integer ACTION_LIFE = 240;

key gOwner;
string gId; // "" when there is no action
string gFields;
integer gBegan;
list gRequests; // a key for each try, since a late reply is as good as any
integer gAwaiting;
integer gDue;
integer gPace;
integer gQuietUntil;
list gErrorTimes;

begin(string fields)
{
    gId = (string)llGenerateKey();
    gFields = fields;
    gBegan = llGetUnixTime();
    gRequests = [];
    gAwaiting = FALSE;
    gDue = 0;
}

// A fifth server error in a minute would shut off this script's HTTP.
countError()
{
    gErrorTimes += [llGetUnixTime()];
    if (llGetListLength(gErrorTimes) < 4) return;
    gQuietUntil = llList2Integer(gErrorTimes, 0) + 61;
    gErrorTimes = llDeleteSubList(gErrorTimes, 0, 0);
}

giveUp(string why)
{
    gId = "";
    failed(why);
}

retryLater(string why)
{
    integer tries = llGetListLength(gRequests);
    gAwaiting = FALSE;
    if (tries > llGetListLength(RETRY_WAITS))
    {
        giveUp("The referee cannot be reached (" + why + ").");
        return;
    }
    gDue = llGetUnixTime() + llList2Integer(RETRY_WAITS, tries - 1);
    if (tries == 2) delayed(why);
}

// Sends the action if a try is due.
transmit()
{
    integer now = llGetUnixTime();
    if (gId == "") return;
    if (now - gBegan > ACTION_LIFE)
    {
        giveUp("The referee did not answer in time.");
        return;
    }
    if (now < gDue) return;
    if (gAwaiting)
    {
        countError(); // it may still end as one
        retryLater("no answer");
        return;
    }
    // Two at once, then one a second: inside both grids' throttles.
    if (now < gQuietUntil || now < gPace - 1) return;
    if (gPace < now) gPace = now;
    gPace += 1;

    string body = "realm=" + llEscapeURL(REALM) + "&id=" + gId + "&time=" + (string)now
        + freshFields() + gFields;
    key request = llHTTPRequest(URL + PATH, [
        HTTP_METHOD, "POST",
        HTTP_MIMETYPE, "application/x-www-form-urlencoded",
        HTTP_VERBOSE_THROTTLE, FALSE,
        HTTP_CUSTOM_HEADER, "X-Signature", llHMAC(KEY, (string)gOwner + "\n" + body, "sha256")
        ], body);
    gRequests += [request];
    gAwaiting = TRUE;
    gDue = now + REPLY_WAIT;
    if ((string)request == "") retryLater("this region may not call " + URL);
    else if (request == NULL_KEY)
    {
        // Second Life's throttle opens only after 20 seconds of silence.
        if (llGetEnv("sim_channel") != "OpenSim") gQuietUntil = now + 25;
        retryLater("the region is throttling web requests, or refuses " + URL);
    }
}

string explain(integer status, string body)
{
    if (before(body, " ") == "deny") return before(after(after(body, " "), " "), "\n");
    if (status == 403) return "The referee refused this script's key. Ask staff for a new copy.";
    if (status == 413) return "That is too long. Try something shorter.";
    if (status == 400) return "The referee could not read that request.";
    return "There is no referee at " + URL + " (HTTP " + (string)status + "). Please tell staff.";
}

receive(key request, integer status, string body)
{
    if (status >= 499) countError();
    integer attempt = llListFindList(gRequests, [request]);
    if (gId == "" || attempt < 0) return;
    string why = "HTTP " + (string)status;
    if (status == 200)
    {
        list lines = llParseString2List(body, ["\n"], []);
        if (llList2String(lines, -1) != "end") why = "its reply was cut short";
        else if (llSubStringIndex("\n" + body, "\ndeny unavailable ") >= 0) why = "it is unavailable";
        else
        {
            gId = "";
            obey(lines);
            return;
        }
    }
    else if (status < 499 && status != 408 && status != 429)
    {
        giveUp(explain(status, body));
        return;
    }
    if (gAwaiting && attempt == llGetListLength(gRequests) - 1) retryLater(why);
}

// A reply on its way is lost in a teleport, a detach or a region restart.
expectNoReply()
{
    if (!gAwaiting) return;
    gAwaiting = FALSE;
    gDue = 0;
}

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
