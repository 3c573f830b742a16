// Knucklebone announcer. Rez one in each region: it tells everyone there the combat news,
// hands out the objects that you put in it, and witnesses the pairing of HUDs.

#set announcer = true
string TITLE = "Combat announcer";
vector COLOUR = <0.85, 0.65, 0.15>;
vector CUBE_SIZE = <0.4, 0.4, 0.4>;
string PATH = "/v1/announcer";

#include "include/settings.lsl"
#if pairs
// Whoever can read this can pair as any player. Never give this script or its object away.
string gSecret = "{{witness}}";
#endif

#include "include/text.lsl"

#include "include/client.lsl"

#include "include/giver.lsl"
#if pairs

#include "include/witness.lsl"
#endif

integer LINK_CHANNEL = -7400000;
integer POLL_GAP = 15;
integer NEWS_LIFE = 300;
// Messages in any 10 seconds. At 200, the region silences all of the owner's objects.
integer NEWS_ALLOWANCE = 130;
integer TOUCH_ALLOWANCE = 15;

string gSeen; // how far the news has been told to everyone
string gFetched; // how far it has been fetched
integer gFetchedAt;
list gMessages;
list gAudience; // who has yet to hear the first message
list gSent; // in twos: time, messages sent then
list gTouchTimes;
string gId; // "" while no request is in hand
integer gPolledAt;
integer gWanted;
integer gCheckingIn; // this request only keeps our turn of duty: its news is in hand already
integer gListen;
string gTrouble;
integer gBlocked; // by the region, which shows an error to everyone near at each try

string fields()
{
    return "&id=" + gId + "&seen=" + gSeen + "&busy=" + (string)gCheckingIn
        + "&gives=" + (string)llGetInventoryNumber(INVENTORY_OBJECT)
#if pairs
        + "&report64=" + gReport
#endif
        ;
}

hover(string text)
{
    llSetText(llGetSubString(text, 0, 239), <1.0, 1.0, 1.0>, 1.0);
}

giveUp(string why)
{
    gId = "";
    gBlocked = gRequests != [] && llList2String(gRequests, 0) == "";
    gRequests = [];
    if (gBlocked) why += " To try again, touch this as its owner.";
    if (why != gTrouble) llOwnerSay(why);
    gTrouble = why;
    // A group hears no llOwnerSay, so the cause is shown too, though not the address.
    if (llList2Key(llGetObjectDetails(llGetKey(), [OBJECT_GROUP]), 0) == gOwner)
        why = "Deeded to a group, which may be why: rez one that an avatar owns.\n" + why;
    hover("Not connected\n" + llDumpList2String(llParseStringKeepNulls(why, [URL], []), "its address"));
}

obey(list lines)
{
    gId = "";
    integer channel = LINK_CHANNEL;
    string refusal;
    while (lines != [])
    {
        // A verb keeps the space after it, if there is one.
        string text = llList2String(lines, 0);
        string verb = llGetSubString(text, 0, llSubStringIndex(text, " "));
        lines = llDeleteSubList(lines, 0, 0);
        text = llDumpList2String(llParseStringKeepNulls(after(text, " "), ["|"], []), "\n");
        if (verb == "poke ") llRegionSayTo((key)text, channel, "poke");
        else if (verb == "channel ") channel = (integer)text;
        else if (verb == "hover ") hover(text);
        else if (verb == "deny ") refusal = after(text, " ");
#if pairs
        else if (verb == "inform ") inform(before(text, "\n"), after(text, "\n"));
        else if (verb == "confirm ")
        {
            key avatar = before(text, "\n");
            text = after(text, "\n");
            llListenRemove(llList2Integer(gQuestions, 29));
            gQuestions = llListen(channel, "", avatar, "") + llList2List(gQuestions, 0, 28);
            llDialog(avatar, text, ["Pair", "No"], channel);
            // For a viewer with no dialogs. No object can hear an instant message.
            if (channel > 0) llInstantMessage(avatar, text);
        }
#endif
        else if (!gCheckingIn)
        {
            gFetchedAt = llGetUnixTime();
            if (verb == "announce ") gMessages += [text];
            else if (verb == "seen ") gFetched = text;
            else if (verb == "more") gWanted = TRUE;
        }
    }
    if (refusal != "") giveUp(refusal);
    else gTrouble = "";
}

// Tells as much of the news as the allowance lets us now.
announce(integer now)
{
    if (now - gFetchedAt > NEWS_LIFE) gMessages = [];
    if (gMessages == []) gAudience = [];
    while (gSent != [] && now - llList2Integer(gSent, 0) > 10) gSent = llDeleteSubList(gSent, 0, 1);
    integer spare = NEWS_ALLOWANCE;
    integer i;
    for (i = 1; i < llGetListLength(gSent); i += 2) spare -= llList2Integer(gSent, i);
    integer sent = 0;
    while (gMessages != [] && sent < spare)
    {
        if (gAudience == []) gAudience = llGetAgentList(AGENT_LIST_REGION, []);
        string avatar = llList2String(gAudience, 0);
        gAudience = llDeleteSubList(gAudience, 0, 0);
        if (avatar != "" && avatar != NULL_KEY && llLinksetDataRead("muted " + avatar) == "")
        {
            llRegionSayTo((key)avatar, 0, llList2String(gMessages, 0));
            sent += 1;
        }
        if (gAudience == [])
        {
            gMessages = llDeleteSubList(gMessages, 0, 0);
            // Two messages sent together may arrive in either order.
            llSleep(0.25);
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
    integer busy = llGetListLength(gMessages) > 0;
    integer urgent = gWanted && !busy{{ ' || gReports != []' if pairs }};
    if (gId == "" && !gBlocked && (now - gPolledAt >= POLL_GAP || (urgent && now > gPolledAt)))
    {
#if pairs
        // What a speaker can choose comes last, so that it cannot pass for the rest.
        gReport = llList2String(gReports, 0);
        key speaker = llGetSubString(gReport, 0, 35);
        if (gReports != []) gReport = llStringToBase64(llDumpList2String([
            llKey2Name(llGetOwnerKey(speaker)), (string)llGetObjectDetails(speaker, [OBJECT_CREATOR]),
            gReport, llKey2Name(speaker)], "\n"));
        gReports = llDeleteSubList(gReports, 0, 0);
#endif
        gCheckingIn = busy;
        if (!busy) gWanted = FALSE;
        gPolledAt = now;
        gId = (string)llGenerateKey();
    }
    // While a fetch is owed, more pokes add nothing, so a flood of them is not even heard.
    llListenControl(gListen, !gWanted);
    if (gId != "") transmit(gPolledAt);
    // A request that was just given up leaves the next one overdue.
    integer wait = gPolledAt + POLL_GAP - now;
    if (gBlocked && !busy) llSetTimerEvent(0.0);
    else if (gId != "" || urgent || busy || wait <= 0) llSetTimerEvent(0.5);
    else llSetTimerEvent(wait);
}

// Mutes are kept in the object's linkset data, which takes none of the script's memory.
toggleMute(key avatar)
{
    string text = "Announcements are on for you again.";
    string name = "muted " + (string)avatar;
    if (llLinksetDataRead(name) != "") llLinksetDataDelete(name);
    else
    {
        if (llLinksetDataAvailable() < 1000)
            llLinksetDataDelete((string)llLinksetDataFindKeys("^muted ", 0, 1));
        llLinksetDataWrite(name, "1");
        text = "Announcements are muted for you. Touch again to hear them.";
    }
    inform(avatar, text);
}

// Answers to one person have an allowance of their own, so that they cannot hold up the news.
inform(key avatar, string text)
{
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
#include "include/start.lsl"
        gListen = llListen(LINK_CHANNEL, "", NULL_KEY, "poke");
        llListen(ASKING_CHANNEL, "", NULL_KEY, "");
#if pairs
        llListen(TICKET_CHANNEL, "", NULL_KEY, "");
#endif
        work();
    }

    // Rezzed anew, perhaps in another region: start from now, but keep the mutes.
    on_rez(integer parameter)
    {
        gRequests = gMessages = [];
        gId = gFetched = "";
        gBlocked = FALSE;
        gWanted = TRUE;
        work();
    }

    changed(integer change)
    {
        if (change & (CHANGED_REGION_START | CHANGED_REGION))
        {
            // A reply on its way is lost.
            gAwaiting = gDue = gBlocked = 0;
            gWanted = TRUE;
        }
        work();
    }

    touch_start(integer count)
    {
        integer i;
        if (llGetOwner() != gOwner) llResetScript();
        else if (gBlocked && llDetectedKey(0) == gOwner) gBlocked = FALSE;
        else for (; i < count; i += 1) serve(llDetectedKey(i), "");
        work();
    }

    listen(integer channel, string name, key speaker, string text)
    {
        if (channel == LINK_CHANNEL) gWanted = TRUE;
        else if (channel == ASKING_CHANNEL) serve(speaker, llToLower(llStringTrim(text, STRING_TRIM)));
#if pairs
        else witness(channel, speaker, text);
#endif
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
