// Knucklebone announcer. Rez one in each region: it tells everyone there the combat news.

string TITLE = "Combat announcer";
vector COLOUR = <0.85, 0.65, 0.15>;
string PATH = "/v1/announcer";

#include "include/settings.lsl"

#include "include/prim.lsl"

#include "include/client.lsl"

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
