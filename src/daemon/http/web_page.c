#include "daemon/http/web_page.h"

static const unsigned char html[] = {
#include "daemon/http/page.html.inc"
};

const char *page_html(size_t *size)
{
    *size = sizeof html;
    return (const char *)html;
}
