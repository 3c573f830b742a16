// Tells the referee whose HUD said a ticket, and what its wearer then answered.

integer TICKET_CHANNEL = -7399999;

list gReports; // waiting to be sent
string gReport; // going with the request in hand
list gQuestions; // a listen for each of the latest dialogs, newest first

witness(integer channel, key speaker, string text)
{
    integer room = 8;
    if (channel == TICKET_CHANNEL)
    {
        // Answers get more room than tickets, which another click brings again.
        room = 5;
        // Only an attachment counts, made by the maker of this or of something that it hands out.
        list details = llGetObjectDetails(speaker, [OBJECT_CREATOR, OBJECT_ATTACHED_POINT]);
        string creator = llList2String(details, 0);
        integer isKnown = creator == llGetCreator();
        integer i = llGetInventoryNumber(INVENTORY_OBJECT);
        while (i) isKnown += creator == llGetInventoryCreator(llGetInventoryName(INVENTORY_OBJECT, i -= 1));
        if (!(isKnown && llList2Integer(details, 1))) return;
    }
    // One report for each avatar and channel, so that nobody can fill the queue.
    string about = llDumpList2String([llGetOwnerKey(speaker), channel, ""], "\n");
    if (llGetListLength(gReports) < room && llSubStringIndex((string)gReports, about) < 0)
        gReports += (string)speaker + "\n" + about + llGetSubString(text, 0, 80);
}
