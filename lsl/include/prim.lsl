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
