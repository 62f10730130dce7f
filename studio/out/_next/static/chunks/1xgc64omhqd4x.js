__turbopack_load_page_chunks__("/run", [
  "static/chunks/0uu-b9t-om586.js",
  "static/chunks/1_pvav4mypatp.js",
  "static/chunks/1uunixgmakf8i.js",
  "static/chunks/1r939874mti1n.js",
  "static/chunks/turbopack-27u243h3tbor7.js"
])
