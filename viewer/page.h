/* The viewer's HTML, styles and script, as the build joins them. The profile's JSON goes between the two. */
#pragma once

extern const char viewer_page_before_data[];
extern const char viewer_page_after_data[];
