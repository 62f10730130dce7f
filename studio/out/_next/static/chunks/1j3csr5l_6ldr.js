__turbopack_load_page_chunks__("/session", [
  "static/chunks/0sjwkih7-gxbs.js",
  "static/chunks/1_pvav4mypatp.js",
  "static/chunks/1r939874mti1n.js",
  "static/chunks/1_71dvlg6--is.js",
  "static/chunks/turbopack-27u243h3tbor7.js"
])
