__turbopack_load_page_chunks__("/", [
  "static/chunks/1_f7mlg0g167u.js",
  "static/chunks/31lw-1ys7pv95.js",
  "static/chunks/1_pvav4mypatp.js",
  "static/chunks/1r939874mti1n.js",
  "static/chunks/turbopack-27u243h3tbor7.js"
])
