/* Config files. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "daemon/service/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct settings settings;
    struct buffer printed = {0};
    struct error e;
    if (settings_preset(&settings, &e) < 0)
        abort();
    if (settings_parse(&settings, "fuzz.conf", (const char *)data, size, &e) == 0)
        options_print(settings_table, &settings, &printed);
    else if (strncmp(e.text, "fuzz.conf:", 10) != 0 || !utf8_is_text(e.text, strlen(e.text)))
        abort();
    buffer_free(&printed);
    settings_free(&settings);
    return 0;
}
