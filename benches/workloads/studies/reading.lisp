;;; reading: sentences are parsed word by word, with each verb retrieving its subject by cues that others share.
(clear-all)
(defparameter *size* 300)

(defparameter *lexicon*
  '(("the" det) ("key" noun singular) ("keys" noun plural) ("cabinet" noun singular) ("cabinets" noun plural)
    ("door" noun singular) ("doors" noun plural) ("to" link) ("near" link) ("was" verb singular) ("were" verb plural)))

(defun words (sentence)
  (loop with start = 0
        for end = (position #\Space sentence :start start)
        collect (subseq sentence start end)
        while end do (setf start (1+ end))))

(defvar *words*)
(defvar *attached*)

(define-model reader
  (sgp :v nil :ncnar nil :style-warnings nil :model-warnings nil :short-copy-names t :lhst nil :rhst nil)
  (sgp :esc t :bll 0.5 :ans 0.3 :mas 1.5 :ga 1 :mp 1.5 :rt -1.5 :lf 0.15 :imaginal-delay 0.01)
  (chunk-type entry form category number)
  (chunk-type phrase head role agreement)
  (chunk-type parse step role cue)
  (define-chunks (next) (access) (build) (attach) (subject) (object) (det) (noun) (link) (verb) (singular) (plural))
  (loop for (form category number) in *lexicon*
        do (set-base-levels-fct `((,(car (add-dm-fct `((form ,form category ,category number ,number)))) 500 -10000))))
  (set-similarities (singular plural -0.6) (subject object -0.6))
  (goal-focus (step next role subject))
  (p next =goal> step next !eval! *words* ==> !bind! =word (pop *words*) =goal> step access +retrieval> form =word :mp-value nil)
  (p determiner =goal> step access =retrieval> category det ==> =goal> step next)
  (p link =goal> step access =retrieval> category link ==> =goal> step next role object)
  (p noun
     =goal> step access role =role
     =retrieval> category noun form =form number =number
     ?imaginal> state free
   ==>
     =goal> step build
     +imaginal> head =form role =role agreement =number)
  (p build =goal> step build =imaginal> ==> =goal> step next -imaginal>)
  (p verb
     =goal> step access
     =retrieval> category verb number =number
   ==>
     =goal> step attach role subject cue =number
     +retrieval> role subject agreement =number)
  (p attach =goal> step attach =retrieval> role =role ==> !eval! (setf *attached* =role) =goal> step next)
  (p fail =goal> - step next ?retrieval> buffer failure ==> =goal> step next -retrieval>))

(let ((sentences '("the key to the cabinet near the door was" "the key to the cabinets near the doors was"
                   "the key to the cabinets near the door were" "the keys to the cabinet near the door were"))
      (table (make-hash-table :test 'equal)))
  (dotimes (trial *size*)
    (reset)
    (sgp-fct (list :seed (list (+ 900 trial) 0)))
    (let ((sentence (nth (mod trial 4) sentences)))
      (setf *words* (words sentence) *attached* nil)
      (run 10)
      (push (list (mp-time-ms) *attached*) (gethash sentence table))))
  (format t "reading:~:{ ~d ms, ~d misattached;~}~%"
          (loop for sentence in sentences for rows = (gethash sentence table)
                collect (list (round (loop for (ms) in rows sum ms) (length rows)) (count 'object rows :key #'second)))))
