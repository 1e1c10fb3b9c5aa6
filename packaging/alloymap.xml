<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-alloymap">
    <comment>alloymap project</comment>
    <sub-class-of type="application/gzip"/>
    <icon name="alloymap"/>
    <glob pattern="*.alloymap"/>
  </mime-type>
</mime-info>
