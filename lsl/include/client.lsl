// One action at a time: signed, paced, and retried under one id until it is answered.
// The including script supplies PATH, gSecret, fields, obey and giveUp.

list RETRY_WAITS = [2, 4, 8, 15, 15];
integer REPLY_WAIT = 10;
// Well inside the 10 minutes for which the service remembers an id.
integer ACTION_LIFE = 240;
integer THROTTLED = 420; // stands for a status when the region sends no request

key gOwner;
list gRequests; // a key for each try, newest first, since a late reply is as good as any
integer gAwaiting;
integer gDue; // when to try again, or to stop waiting for a reply
integer gPace; // no request goes out until a second before this
list gErrorTimes = [0, 0, 0, 0]; // when each of the last four server errors is forgotten

receive(key request, integer status, string body)
{
    integer isBadName = llSubStringIndex(body, "must contain only ASCII") > 0;
    if (status >= 499 && !isBadName)
    {
        // A fifth server error in a minute would shut off this script's HTTP.
        gErrorTimes = llDeleteSubList(gErrorTimes, 0, 0) + [llGetUnixTime() + 62];
        if (gPace < llList2Integer(gErrorTimes, 0)) gPace = llList2Integer(gErrorTimes, 0);
    }
    integer newerTries = llListFindList(gRequests, [request]);
    if (newerTries < 0) return;
    string why = "HTTP " + (string)status;
    if (status == 200)
    {
        why = "its reply was cut short";
        if (llSubStringIndex(body, "deny unavailable ") == 0) why = "it is unavailable";
        else if (llSubStringIndex(body, "\nend") > 0)
        {
            gRequests = [];
            obey(llParseString2List(body, ["\n"], []));
        }
    }
    else if (status == 404) why += ": its tunnel may be off, or its address may have changed";
    else if (status == THROTTLED) why = "this region throttles or refuses requests to " + URL;
    else if (status == 499)
    {
        why = "no answer";
        if (isBadName)
        {
#if opensim
            why = "its owner";
            if (!isAscii(llGetRegionName())) why = "this region";
            if (!isAscii(llGetObjectName())) why = "this object";
            giveUp("Rename " + why + " in plain letters: OpenSimulator cannot send accents or symbols.");
#else
            giveUp("Rename this region, this object or its owner: one has an accent or a symbol.");
#endif
        }
    }
    else if (status < 499 && status != 408 && status != 429)
    {
        why = "The request to " + URL + " was turned away (" + why + ")";
        if (status == 403) why += " by a firewall or a bot check";
        // The referee's own refusals explain themselves, unless the grid drops their text.
        if (status == 403 && body == "") why += ", or because this script is out of date";
        why += ". Please tell staff.";
        if (llSubStringIndex(body, "deny ") == 0) why = before(after(after(body, " "), " "), "\n");
        giveUp(why);
    }
    integer tries = llGetListLength(gRequests);
    if (tries && gAwaiting && !newerTries)
    {
        gAwaiting = FALSE;
        gDue = llGetUnixTime() + llList2Integer(RETRY_WAITS, tries - 1);
#if announcer
        if (tries == 2) hover(TITLE + "\nWaiting for the referee");
#else
        if (tries == 2) report("Still trying ", llList2String(gQueue, 0), " (" + why + ").");
#endif
        if (tries > 5) giveUp("The referee cannot be reached (" + why + ").");
    }
}

// Sends the action, which was asked for at `began`, if a try is due.
transmit(integer began)
{
    integer now = llGetUnixTime();
    if (now - began > ACTION_LIFE) giveUp("The referee did not answer in time.");
    else if (gRequests != [] && (gAwaiting || now < gDue))
    {
        if (now >= gDue) receive(llList2Key(gRequests, 0), 499, "");
    }
    else if (now >= gPace - 1)
    {
        // Two at once, then one a second: inside both grids' throttles.
        if (gPace < now) gPace = now;
        gPace += 1;
        string body = "script=3&realm=" + REALM + "&time=" + (string)now + fields();
#if opensim
        string signature =
            llSHA256String(KEY + ":" + llSHA256String(KEY + "\n" + (string)gOwner + "\n" + body));
#else
        string signature = llHMAC(KEY, (string)gOwner + "\n" + body, "sha256");
#endif
        key request = llHTTPRequest(URL + PATH, [
            HTTP_METHOD, "POST", HTTP_MIMETYPE, "application/x-www-form-urlencoded",
#if pairs
            // The start of a secret only names it.
            HTTP_CUSTOM_HEADER, "X-Proof", llGetSubString(gSecret, 0, 23) + llSHA256String(signature + gSecret),
#endif
            HTTP_VERBOSE_THROTTLE, FALSE, HTTP_CUSTOM_HEADER, "X-Signature", signature], body);
        gRequests = [request] + gRequests;
        gAwaiting = TRUE;
        gDue = now + REPLY_WAIT;
        // OpenSimulator shows everyone near an error for each call to a blocked address.
        if ((string)request == "") giveUp("This region may not call " + URL + ". Please tell staff.");
        else if (request == NULL_KEY)
        {
            // Second Life's throttle opens only after 20 seconds of silence.
            gPace = now + 26;
            receive(request, THROTTLED, "");
        }
    }
}
