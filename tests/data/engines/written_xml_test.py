"""That an edit changes nothing else in a file. tests/import.rs runs it."""

import unittest
from xml.etree.ElementTree import SubElement

from written_xml import WrittenXml

ODD = """\ufeff<!-- <link name="no"> -- it's --><?xml version='1.0'?>\r
<!DOCTYPE robot [ <!ENTITY e "<link name='nor'/>"> <!-- it's --> ]>
<robot name = 'a>b' undeclared:x="1">
  <link name="caf&#233; &amp; bar &copy"><![CDATA[ <joint> ]]></link >
  <joint name="j"><limit effort="1\t"
     lower='0'/><mimic
     joint="k"/></joint>
</robot>
"""


class Edits(unittest.TestCase):
    def test_without_any_the_text_is_the_same(self):
        xml = WrittenXml(ODD)
        self.assertEqual(xml.text(), ODD)
        self.assertEqual([it.get("name") for it in xml.root], ["café & bar &copy", "j"])

    def test_each_touches_only_its_own_place_and_moves_no_line(self):
        xml = WrittenXml(ODD)
        joint = xml.root[1]
        joint[0].attrib.update(lower="<", upper="2")
        SubElement(joint[0], "added", name="é")
        joint.remove(joint[1])
        edited = 'lower="&lt;" upper="2"><added name="é" /></limit>\n'
        self.assertEqual(xml.text(), ODD.replace("""lower='0'/><mimic\n     joint="k"/>""", edited))


if __name__ == "__main__":
    unittest.main()
