"""Mail in the admins' JSON API."""

from arena.service.mail.mail_admin import MailAdmin
from arena.web.http.routes import API, Access, Routes, Stake

routes = Routes("admin")

routes.get_to(MailAdmin.get_mail, API + "/admin/mail", Access.ADMIN, Stake.ALLOWED)
routes.post_to(MailAdmin.send_test_mail, API + "/admin/mail/test", Access.ADMIN, Stake.ALLOWED)
routes.post_to(MailAdmin.mail_student_links, API + "/admin/roster/mail", Access.ADMIN, Stake.DEPENDS)
