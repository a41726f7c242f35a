"""What a person does on the page."""

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


def card(page, seat, round):
    return page.get_by_role("article", name=f"{seat}, round {round}")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def unfold(page, name):
    page.locator("summary", has_text=name).click()


def refused(errors, status):
    """Chromium itself logs each response that is not a success."""
    errors.remove(next(error for error in errors if str(status) in error))


def upload(page, name, content):
    page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
