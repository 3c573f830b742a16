// What follows the first separator, or "" if there is none.
string after(string text, string separator)
{
    return llDeleteSubString(text, 0, llSubStringIndex(text, separator));
}

// What comes before the first separator, which must be there.
string before(string text, string separator)
{
    return llDeleteSubString(text, llSubStringIndex(text, separator), -1);
}
#if opensim

// Base64 spends four characters on three bytes, and only ASCII has one byte a character.
integer isAscii(string text)
{
    return llStringLength(llStringToBase64(text + text + text)) == 4 * llStringLength(text);
}
#endif
