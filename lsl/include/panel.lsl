// A touch this soon after a reply was aimed at what the panel showed before it: it is the
// second half of a double click, or it waited in the event queue.
float SETTLE_SECONDS = 0.5;

integer gIsPanel;
string gState; // the referee's name for what the panel shows

// Flattens a cube into a panel, once a picture is on one of its faces or in its contents.
showPicture()
{
    vector size = llGetScale();
    gIsPanel = size.x < size.y;
    if (gIsPanel || llGetNumberOfPrims() > 1) return;
    string picture = llGetInventoryName(INVENTORY_TEXTURE, 0);
    integer face;
    for (; face < 6; face += 1)
    {
        // A texture that the owner may not copy reads as NULL_KEY.
        string texture = llGetTexture(face);
        if (llSubStringIndex(TEXTURE_PLYWOOD + TEXTURE_BLANK + NULL_KEY, texture) < 0)
            picture = texture;
    }
    gIsPanel = picture != "";
    if (gIsPanel) llSetLinkPrimitiveParamsFast(LINK_THIS, [
        PRIM_SIZE, <0.01, 0.24, 0.12>, PRIM_COLOR, ALL_SIDES, <1.0, 1.0, 1.0>, 1.0,
        PRIM_TEXTURE, ALL_SIDES, picture, <1.0, 1.0, 0.0>, ZERO_VECTOR, 0.0]);
}
