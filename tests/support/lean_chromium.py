#!/usr/bin/env python3
"""Chromium, without the two hidden pages that it loads for the address bar of each window.

They cost more than most tests do. Passing our own --disable-features to Playwright would replace
its list, so this adds to that list.
"""

import os
import sys

UNUSED = ",WebUIOmniboxPopup,WebUIOmniboxAimPopup"

words = [word + UNUSED if word.startswith("--disable-features=") else word for word in sys.argv[1:]]
os.execvp("chromium", ["chromium", *words])
