        if (llGetMemoryLimit() < 65536)
        {
            // With gOwner unset, each later event resets the script, which says this again.
            llSetText("Save my script with Mono ticked", <1.0, 1.0, 1.0>, 1.0);
            llOwnerSay("This script needs more memory, and has stopped. Save it with Mono ticked.");
            return;
        }
        gOwner = llGetOwner();
        // Name and paint a new plywood cube. A builder's work is left alone.
        if (llListFindList(["Object", "Primitive"], [llGetObjectName()]) >= 0)
#if staff
            llSetObjectName("Staff " + TITLE);
#else
            llSetObjectName(TITLE);
#endif
#if panel
        showPicture();
        if (!gIsPanel) llOwnerSay("To make this cube a panel, drop the panel's picture on it.");
#endif
        if (llGetNumberOfPrims() == 1 && llGetTexture(0) == TEXTURE_PLYWOOD)
            llSetLinkPrimitiveParamsFast(LINK_THIS, [
                PRIM_SIZE, CUBE_SIZE, PRIM_COLOR, ALL_SIDES, COLOUR, 1.0,
                PRIM_TEXTURE, ALL_SIDES, TEXTURE_BLANK, <1.0, 1.0, 0.0>, ZERO_VECTOR, 0.0]);
        llSetText(TITLE, <1.0, 1.0, 1.0>, 1.0);
