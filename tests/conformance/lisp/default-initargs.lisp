; The metaobject protocol's view of default initargs.
(defclass shape () ((sides :initarg :sides) (hue :initarg :hue)) (:default-initargs :sides (+ 1 2) :hue 'grey))
(defclass tile (shape) () (:default-initargs :sides (* 2 2)))
(format t "~a~%" (slot-value (make-instance 'tile) 'sides))
(dolist (reader '(sb-mop:class-direct-default-initargs sb-mop:class-default-initargs))
  (loop for (key form function) in (funcall reader (find-class 'tile))
        do (format t "~s ~s ~s~%" key form (funcall function))))
(format t "~a~%" (type-of (sb-mop:class-prototype (find-class 'tile))))
