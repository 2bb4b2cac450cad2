def guess_product(page, wanted):
    return {}
