// Filled in by the service. Whoever can read KEY can forge requests, so hand this
// script out as no-modify, in a no-modify object.
string URL = "{{url}}";
string REALM = "{{realm}}";
string KEY = "{{key}}";
