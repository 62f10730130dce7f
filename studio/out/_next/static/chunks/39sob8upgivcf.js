__turbopack_load_page_chunks__("/_error", [
  "static/chunks/1vf6_00s44ll2.js",
  "static/chunks/1r939874mti1n.js",
  "static/chunks/turbopack-27u243h3tbor7.js"
])
