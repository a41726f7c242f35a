from tests.support.files import save, workbook  # noqa: F401
