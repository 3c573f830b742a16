// Knucklebone announcer. Rez one in each region: it tells everyone there the combat news.

string TITLE = "Combat announcer";
vector COLOUR = <0.85, 0.65, 0.15>;
string PATH = "/v1/announcer";

// Filled in by the service. Anyone who can read KEY can forge requests, so hand this
// script out as no-modify, in a no-modify object.
string URL = "http://referee.example.org";
string REALM = "main";
string KEY = "333333333333333333333333333333333333333333333333";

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

integer LINK_CHANNEL = -7400000;
integer POLL_GAP = 15;
integer NEWS_LIFE = 300;
integer MAX_MUTED = 500;
// Messages in any 10 seconds. At 200, the region silences all of the owner's objects.
integer NEWS_ALLOWANCE = 130;
integer TOUCH_ALLOWANCE = 15;

string gSeen; // how far the news has been told to everyone
string gFetched; // how far it has been fetched
integer gFetchedAt;
list gMessages; // fetched lines, joined into as few messages as hold them
list gAudience; // who is to hear the first message
integer gNext; // the first of them who has not
list gSent; // in twos: time, messages sent then
list gTouchTimes;
list gMuted; // the first 32 bits of each key, oldest first
integer gPolledAt;
integer gWanted;
integer gCheckingIn; // this request only keeps our turn of duty: its news is in hand already
integer gListen;
string gTrouble;

string freshFields()
{
    return "";
}

delayed(string why)
{
    hover(TITLE + "|Waiting for the referee");
}

failed(string why)
{
    hover(TITLE + "|Not connected");
    if (why != gTrouble) llOwnerSay(why);
    gTrouble = why;
}

addNews(string text)
{
    string joined = llList2String(gMessages, -1) + "\n" + text;
    if (gMessages != [] && fitsOneMessage(joined))
        gMessages = llListReplaceList(gMessages, [joined], -1, -1);
    else gMessages += [text];
}

obey(list lines)
{
    integer channel = LINK_CHANNEL;
    string refusal;
    integer i;
    for (i = 0; i < llGetListLength(lines); i += 1)
    {
        string verb = before(llList2String(lines, i), " ");
        string rest = after(llList2String(lines, i), " ");
        if (verb == "poke") llRegionSayTo((key)rest, channel, "poke");
        else if (verb == "channel") channel = (integer)rest;
        else if (verb == "hover") hover(rest);
        else if (verb == "deny") refusal = after(rest, " ");
        else if (!gCheckingIn)
        {
            if (verb == "announce") addNews(rest);
            else if (verb == "seen") gFetched = rest;
            else if (verb == "more") gWanted = TRUE;
        }
    }
    if (!gCheckingIn) gFetchedAt = llGetUnixTime();
    if (refusal != "") failed(refusal);
    else gTrouble = "";
}

integer shortKey(key avatar)
{
    return (integer)("0x" + llGetSubString((string)avatar, 0, 7));
}

dropNews()
{
    gMessages = [];
    gAudience = [];
}

// Tells as much of the news as the allowance lets us now.
announce(integer now)
{
    if (now - gFetchedAt > NEWS_LIFE) dropNews();
    while (gSent != [] && now - llList2Integer(gSent, 0) > 10) gSent = llDeleteSubList(gSent, 0, 1);
    integer spare = NEWS_ALLOWANCE;
    integer i;
    for (i = 1; i < llGetListLength(gSent); i += 2) spare -= llList2Integer(gSent, i);
    integer sent = 0;
    while (gMessages != [] && sent < spare)
    {
        if (gAudience == [])
        {
            gAudience = llGetAgentList(AGENT_LIST_REGION, []);
            gNext = 0;
        }
        key avatar = llList2Key(gAudience, gNext);
        if (gAudience != [] && avatar != NULL_KEY && llListFindList(gMuted, [shortKey(avatar)]) < 0)
        {
            llRegionSayTo(avatar, 0, llList2String(gMessages, 0));
            sent += 1;
        }
        gNext += 1;
        if (gNext >= llGetListLength(gAudience))
        {
            gAudience = [];
            gMessages = llDeleteSubList(gMessages, 0, 0);
        }
    }
    if (sent) gSent += [llGetUnixTime(), sent];
    // News is confirmed only once told, so that a stand-in would take up whatever is not.
    if (gMessages == []) gSeen = gFetched;
}

// Every event ends here.
work()
{
    if (llGetOwner() != gOwner) llResetScript();
    announce(llGetUnixTime());
    integer now = llGetUnixTime();
    integer busy = gMessages != [];
    if (gId == "" && (now - gPolledAt >= POLL_GAP || (gWanted && !busy && now > gPolledAt)))
    {
        gCheckingIn = busy;
        if (!busy) gWanted = FALSE;
        gPolledAt = now;
        if (gSeen == "") begin("");
        else begin("&seen=" + llEscapeURL(gSeen));
    }
    // While a fetch is owed, more pokes add nothing, so a flood of them is not even heard.
    llListenControl(gListen, !gWanted);
    transmit();
    if (gId != "" || gWanted || busy) llSetTimerEvent(0.5);
    else llSetTimerEvent(gPolledAt + POLL_GAP - now);
}

toggleMute(key avatar)
{
    string text = "Announcements are on for you again.";
    integer at = llListFindList(gMuted, [shortKey(avatar)]);
    if (at >= 0) gMuted = llDeleteSubList(gMuted, at, at);
    else
    {
        if (llGetListLength(gMuted) >= MAX_MUTED) gMuted = llDeleteSubList(gMuted, 0, 0);
        gMuted += [shortKey(avatar)];
        text = "Announcements are muted for you. Touch again to hear them.";
    }
    // Touches have an allowance of their own, so that they cannot hold up the news.
    integer now = llGetUnixTime();
    if (llGetListLength(gTouchTimes) >= TOUCH_ALLOWANCE)
    {
        if (now - llList2Integer(gTouchTimes, 0) <= 10) return;
        gTouchTimes = llDeleteSubList(gTouchTimes, 0, 0);
    }
    gTouchTimes += [now];
    llRegionSayTo(avatar, 0, text);
}

default
{
    state_entry()
    {
        gOwner = llGetOwner();
        gListen = llListen(LINK_CHANNEL, "", NULL_KEY, "poke");
        dress(0.4);
        hover(TITLE);
        work();
    }

    // Rezzed anew, perhaps in another region: start from now, but keep the mutes.
    on_rez(integer parameter)
    {
        dropNews();
        gId = "";
        gFetched = "";
        gWanted = TRUE;
        work();
    }

    changed(integer change)
    {
        if (change & (CHANGED_REGION_START | CHANGED_REGION))
        {
            expectNoReply();
            gWanted = TRUE;
        }
        work();
    }

    touch_start(integer count)
    {
        integer i;
        for (i = 0; i < count; i += 1) toggleMute(llDetectedKey(i));
    }

    listen(integer channel, string name, key speaker, string text)
    {
        gWanted = TRUE;
        work();
    }

    http_response(key request, integer status, list metadata, string body)
    {
        receive(request, status, body);
        work();
    }

    timer()
    {
        work();
    }
}
