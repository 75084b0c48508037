#include "support/quantity.h"

#include "support/ticks.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

static const char blanks[] = " \t\r\n";

/* digits / divisor */
struct decimal {
    uint64_t digits, divisor;
    bool too_large;
};

/* Returns what follows the number and any white space, or NULL if there is no number. */
static const char *read_decimal(const char *text, struct decimal *number)
{
    *number = (struct decimal){.divisor = 1};
    bool any = false, fraction = false;
    for (text += strspn(text, blanks); isdigit((unsigned char)*text) || (*text == '.' && !fraction); text++) {
        if (*text == '.') {
            fraction = true;
            continue;
        }
        any = true;
        if (number->digits > (UINT64_MAX - 9) / 10 || number->divisor > UINT64_MAX / 10) {
            number->too_large |= !fraction;
            continue;
        }
        number->digits = number->digits * 10 + (uint64_t)(*text - '0');
        number->divisor *= fraction ? 10 : 1;
    }
    return any ? text + strspn(text, blanks) : NULL;
}

static bool refuse_form(const char *text, const struct unit *units, struct error *error)
{
    error_set(error, "'%s' is not a number with a unit (%s", text, units->name);
    while ((++units)->name)
        error_set(error, "%s, %s", error->text, units->name);
    return error_set(error, "%s)", error->text);
}

bool quantity_parse(const char *text, const struct unit *units, uint64_t bare_scale, uint64_t *value,
                    struct error *error)
{
    struct decimal number;
    const char *name = read_decimal(text, &number);
    if (!name)
        return refuse_form(text, units, error);
    size_t length = strcspn(name, blanks);
    uint64_t scale = length ? 0 : number.digits ? bare_scale : 1;
    for (const struct unit *unit = units; unit->name; unit++)
        if (strlen(unit->name) == length && strncasecmp(unit->name, name, length) == 0)
            scale = unit->scale;
    if (!scale || name[length + strspn(name + length, blanks)])
        return refuse_form(text, units, error);

    unsigned __int128 result =
        ((unsigned __int128)number.digits * scale + number.divisor / 2) / number.divisor;
    if (number.too_large || result > INT64_MAX)
        return error_set(error, "'%s' is too large", text);
    if (number.digits && !result)
        return error_set(error, "'%s' is too small", text);
    *value = (uint64_t)result;
    return true;
}

bool quantity_parse_ticks(const char *text, uint64_t bare_scale, uint64_t *ticks, struct error *error)
{
    static const struct unit units[] = {
        {"ns", TICKS_PER_NS},           {"us", TICKS_PER_US},
        {"µs", TICKS_PER_US},           {"ms", TICKS_PER_MS},
        {"s", TICKS_PER_SECOND},        {"min", 60 * TICKS_PER_SECOND},
        {"h", 3600 * TICKS_PER_SECOND}, {NULL, 0},
    };
    return quantity_parse(text, units, bare_scale, ticks, error);
}

bool quantity_parse_hz(const char *text, uint64_t *hz, struct error *error)
{
    static const struct unit units[] = {
        {"Hz", 1}, {"kHz", 1000}, {"MHz", 1000000}, {"GHz", 1000000000}, {NULL, 0}};
    return quantity_parse(text, units, 1, hz, error);
}

bool quantity_parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count,
                          struct error *error)
{
    struct decimal number;
    const char *rest = read_decimal(text, &number);
    if (!rest || *rest || strchr(text, '.') || number.too_large || number.digits < least ||
        number.digits > most)
        return error_set(error, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text, least, most);
    *count = number.digits;
    return true;
}
