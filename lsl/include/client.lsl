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
