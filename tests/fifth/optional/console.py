from service.web.console.pages import staff_page


@staff_page("/purse", "Purse", place=26)
def purse(visit):
    return "Three coins"
