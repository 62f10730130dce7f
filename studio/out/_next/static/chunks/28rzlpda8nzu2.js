__turbopack_load_page_chunks__("/routing", [
  "static/chunks/1y08xq7ru7g8w.js",
  "static/chunks/1r939874mti1n.js",
  "static/chunks/1_pvav4mypatp.js",
  "static/chunks/turbopack-27u243h3tbor7.js"
])
