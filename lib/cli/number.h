/* Numbers as spreadsheets write them: with groups of digits, a decimal comma or an exponent. */
#pragma once

/* A lone point or comma before three digits groups them, unless the number `may_have_fraction`. Then a point is
 * decimal, and a comma is if `comma_is_decimal`, which a number such as 0,5 sets. */
bool hk_parse_number(const char *text, bool may_have_fraction, bool *comma_is_decimal, double *value);
