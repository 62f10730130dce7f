__turbopack_load_page_chunks__("/run", [
  "static/chunks/1v0btvuy_-6yx.js",
  "static/chunks/1_pvav4mypatp.js",
  "static/chunks/1uunixgmakf8i.js",
  "static/chunks/1r939874mti1n.js",
  "static/chunks/turbopack-27u243h3tbor7.js"
])
